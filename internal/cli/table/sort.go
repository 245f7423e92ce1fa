package table

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Order is the fields to sort by, the weightiest first.
type Order[R any] []criterion[R]

type criterion[R any] struct {
	*Field[R]
	descending bool
}

// Order parses a list of letters or names, such as "P,t,-p". A minus sign reverses one.
func (f Fields[R]) Order(list string) (Order[R], error) {
	var order Order[R]
	for item := range strings.FieldsFuncSeq(list, isComma) {
		name := strings.TrimLeft(item, "+-% ")
		field := f.Named(name)
		if len(name) == 1 {
			field = f.Lettered(name[0])
		}
		if field == nil {
			return nil, fmt.Errorf("there is no field %q to sort by", name)
		}
		order = append(order, criterion[R]{field, strings.HasPrefix(strings.TrimSpace(item), "-")})
	}
	return order, nil
}

// Needs lists the properties that sorting reads.
func (o Order[R]) Needs() []string {
	var needs []string
	for _, by := range o {
		needs = slices.AppendSeq(needs, strings.FieldsSeq(by.Needs))
	}
	return needs
}

// Sorter gathers rows and writes them in order. It keeps only each row's line and keys, so a caller may reuse its row.
type Sorter[R any] struct {
	Layout *Layout[R]
	Order  Order[R]

	lines [][]byte
	keys  []sortKey
	// room is where the next line goes. Lines are kept in blocks, so that none is ever copied.
	room []byte
}

type sortKey struct {
	number int64
	text   string
}

const (
	blockSize = 32 << 10
	usualLine = 256
)

// Add takes a row. Rows that compare equal stay in the order given.
func (s *Sorter[R]) Add(row R) {
	if cap(s.room) < usualLine {
		s.room = make([]byte, 0, blockSize)
	}
	line := s.Layout.appendLine(s.room, s.Layout.ruled, func(c *Column[R]) string { return c.Text(row) })
	s.lines, s.room = append(s.lines, line), line[len(line):]
	for _, by := range s.Order {
		if by.Number != nil {
			s.keys = append(s.keys, sortKey{number: by.Number(row)})
		} else {
			s.keys = append(s.keys, sortKey{text: by.Text(row)})
		}
	}
}

// Write writes the rows.
func (s *Sorter[R]) Write(w *bufio.Writer) {
	places := make([]int, len(s.lines))
	for i := range places {
		places[i] = i
	}
	slices.SortFunc(places, s.compare)
	for _, place := range places {
		_, _ = w.Write(s.lines[place])
	}
}

func (s *Sorter[R]) compare(a, b int) int {
	for i, by := range s.Order {
		x, y := s.keys[a*len(s.Order)+i], s.keys[b*len(s.Order)+i]
		if x == y {
			continue
		}
		if by.descending {
			x, y = y, x
		}
		if by.Compare != nil && by.Number == nil {
			return by.Compare(x.text, y.text)
		}
		return cmp.Or(cmp.Compare(x.number, y.number), strings.Compare(x.text, y.text))
	}
	return a - b
}
