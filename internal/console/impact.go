package console

func (c *console) impactRoutes() {}
