package tui_test

import (
	"context"
	"fmt"

	"github.com/charmbracelet/x/ansi"

	"github.com/sovereignty-go/protocol/dispatch/report/surface"
	"github.com/sovereignty-go/protocol/dispatch/report/tui"
)

func ExampleDraw() {
	spec, err := surface.Source{Root: "../../.."}.Render(context.Background(), surface.Release)
	if err != nil {
		panic(err)
	}
	fmt.Println(ansi.Strip(tui.Draw(spec, 80)[2]))
	// Output: license       PASS    LICENSE is there
}
