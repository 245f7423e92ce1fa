package queue

// Head returns the best job of a class that is neither empty nor parked.
func (c *Class) Head() (Entry, bool) {
	return c.entry(c.head), c.size > 0 && c.cause == "" && c.Lane.cause == ""
}

// SkipLine passes over the remaining jobs of a line.
func (w *Walk) SkipLine(line *Line) { w.skipped = append(w.skipped, line) }
