package api

func (s *server) impactRoutes() {}
