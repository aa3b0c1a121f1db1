package console

func (c *console) policyRoutes() {}
