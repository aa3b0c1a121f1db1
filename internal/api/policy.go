package api

func (s *server) policyRoutes() {}
