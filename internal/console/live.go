package console

func (c *console) liveRoutes() {}
