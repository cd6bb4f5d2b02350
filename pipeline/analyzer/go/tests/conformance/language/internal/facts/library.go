package facts

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.test/language/internal/registry"
)

//go:embed texts/greeting.txt
var greeting string

//go:embed texts
var texts embed.FS

type record struct {
	Point
	Name  string            `json:"name" note:"first"`
	Extra map[string]any    `json:"extra,omitempty"`
	Inner *struct{ Z bool } `json:"inner"`
	Raw   json.RawMessage   `json:"raw,omitempty"`
}

func init() {
	registry.Add("embed", func() (names string) {
		fs.WalkDir(texts, ".", func(path string, entry fs.DirEntry, _ error) error {
			names += fmt.Sprint(path, entry.IsDir(), ";")
			return nil
		})
		data, _ := texts.ReadFile("texts/greeting.txt")
		return names + greeting + string(data[:4])
	})
	registry.Add("strings", func() string {
		var b strings.Builder
		fmt.Fprintf(&b, "%-5s|%03d|%.2f|%q|%v|%x|%[2]d", "ab", 7, 1.005, "é\n", 2.50, 255)
		before, after, _ := strings.Cut("a=b=c", "=")
		b.WriteString(strings.NewReplacer("a", "b", "b", "a").Replace(before+after) + strings.Title("two words_x"))
		return fmt.Sprint(b.String(), strings.SplitN("a,b,c", ",", 2), strings.Fields(" x  y "), strings.Repeat("-", 3), strings.Trim("..a.", "."), strings.Count("aaa", "a"))
	})
	registry.Add("conversions", func() string {
		number, _ := strconv.Atoi("-12")
		_, err := strconv.ParseBool("yes")
		pause, _ := time.ParseDuration("1h1.5s")
		address, _ := url.Parse("https://example.test:8443/v1")
		return fmt.Sprint(number, err != nil, pause, 90*time.Second, address.Hostname(), filepath.Join("a", "../b", "c.go"))
	})
	registry.Add("sorting", func() string {
		ages := map[string]int{"c": 1, "a": 3, "b": 2}
		names := slices.Sorted(maps.Keys(ages))
		byAge := slices.Clone(names)
		sort.Slice(byAge, func(i, j int) bool { return ages[byAge[i]] < ages[byAge[j]] })
		return strings.Join(slices.Concat(names, byAge, slices.Compact([]string{"x", "x", "y"})), "") + sync.OnceValue(func() string { return "once" })()
	})
	registry.Add("json", func() string {
		var r record
		err := json.Unmarshal([]byte(`{"x": 1, "NAME": "<n>", "extra": {"b": [1, 2.5], "a": null}, "inner": {"Z": true}, "raw": [0]}`), &r)
		plain, _ := json.Marshal(r)
		indented, _ := json.MarshalIndent(r.Extra, "", "\t")
		return fmt.Sprintf("%v %s %s %T", err, plain, indented, r.Extra["b"].([]any)[0])
	})
	registry.Add("reflect", func() string {
		r := record{}
		reflect.ValueOf(&r).Elem().FieldByName("Name").SetString("set")
		t := reflect.TypeOf(r)
		return fmt.Sprint(r.Name, t.Name(), t.PkgPath(), t.NumField(), t.Field(1).Tag.Get("note"), t.Field(2).Type.Kind(), len(reflect.VisibleFields(t)))
	})
	registry.Add("regexp", func() string {
		words := regexp.MustCompile(`([a-z])([A-Z])`)
		return fmt.Sprint(words.ReplaceAllString("listAllTrees", "${1}_$2"), words.FindStringSubmatch("aB"), words.MatchString("ab"))
	})
}
