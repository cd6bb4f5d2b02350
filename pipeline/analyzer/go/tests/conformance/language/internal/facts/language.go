package facts

import (
	"errors"
	"fmt"

	. "example.test/language/internal/registry"
)

type Level int

const (
	Low Level = 1 << iota
	Middle
	High
)

func (l Level) String() string { return [...]string{Low: "low", Middle: "middle", High: "high"}[l] }

type Point struct{ X, Y int }

func (p Point) Sum() int     { return p.X + p.Y }
func (p *Point) Move(by int) { p.X += by }

type Marker struct {
	Point
	Tags Names
}

type Names []string

func (n *Names) Add(name string) { *n = append(*n, name) }

type Summer interface{ Sum() int }

type Stack[T any] struct{ items []T }

func (s *Stack[T]) Push(item T) *Stack[T] { s.items = append(s.items, item); return s }

func Map[A, B any](items []A, change func(A) B) (changed []B) {
	for _, item := range items {
		changed = append(changed, change(item))
	}
	return
}

var late, early = early + 1, 1

func guarded() (text string, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			text, err = "recovered", fmt.Errorf("%v: %w", problem, errBase)
		}
	}()
	panic("trouble")
}

var errBase = errors.New("base")

func kind(value any) string {
	switch v := value.(type) {
	case nil:
		return "nil"
	case int, float64:
		return "number"
	case int64:
		return "wide"
	case fmt.Stringer:
		return v.String()
	case Summer:
		return fmt.Sprint(v.Sum())
	case []string:
		return v[0]
	}
	return "other"
}

func countdown(yield func(int) bool) {
	for i := 3; i > 0 && yield(i); i-- {
	}
}

func init() {
	Add("platform", func() string { return platform })
	Add("order", func() string { return fmt.Sprint(late, early, High, Low|Middle == 3, 7/2, 7/2.0, uint8(late)-3, 'a') })
	Add("values", func() string {
		a := Marker{Point: Point{1, 2}}
		b, p, x := a, &a, &a.X
		b.Move(10)
		p.Move(1)
		a.Tags.Add("kept")
		sum := a.Sum
		a = Marker{Point{7, 7}, a.Tags}
		grid := [2]Point{}
		other := grid
		other[0].X = 5
		return fmt.Sprint(b.X, p.X, *x, sum(), a.Tags, len(b.Tags), grid[0] == Point{}, Point.Sum(other[0]), *new(4))
	})
	Add("generics", func() string {
		return fmt.Sprintf("%v %T", Map(new(Stack[Level]).Push(1).Push(High).items, Level.String), Map([]int{1}, func(int) Point { return Point{} }))
	})
	Add("recover", func() string {
		text, err := guarded()
		return fmt.Sprint(text, " ", err, errors.Is(err, errBase))
	})
	Add("switches", func() string {
		return fmt.Sprint(Map([]any{nil, 1, int64(1), Middle, &Marker{Point: Point{1, 1}}, []string{"s"}, Names{}}, kind))
	})
	Add("loops", func() (text string) {
		var later []func() int
	outer:
		for i := 0; i < 5; i++ {
			later = append(later, func() int { return i })
			switch {
			case i == 0:
				continue
			case i == 1:
				text += "one"
				fallthrough
			case i == 9:
				text += "fell"
			default:
				break outer
			}
		}
		for n := range countdown {
			text += fmt.Sprint(n)
		}
		if text != "" {
			goto end
		}
		text = ""
	end:
		return text + fmt.Sprint(later[0](), later[2]())
	})
	Add("channels", func() (text string) {
		words := make(chan string, 2)
		go func() {
			defer close(words)
			words <- "a"
			words <- "b"
		}()
		for word := range words {
			text += word
		}
		handlers := map[Point]func(string) string{{1, 2}: func(s string) string { return s + "!" }}
		at := Point{1, 2}
		return handlers[at](text)
	})
}
