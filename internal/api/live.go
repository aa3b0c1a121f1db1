package api

func (s *server) liveRoutes() {}
