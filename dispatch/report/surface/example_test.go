package surface_test

import (
	"context"
	"fmt"

	"github.com/sovereignty-go/protocol/dispatch/report/surface"
)

func ExampleSource_Render() {
	spec, err := surface.Source{Root: "../../.."}.Render(context.Background(), surface.Release)
	fmt.Println(spec.Elements[spec.Root].Type, spec.Tables()[0].Rows[0][2].Text, err)
	// Output: ReleaseGate LICENSE is there <nil>
}
