package console

func (c *console) reviewRoutes() {}
