// Package surface builds an operator's screens as JSON Render flat specs. It only
// reads.
//
// Start with [Source.Render].
package surface

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sovereignty-go/protocol/dispatch/presence"
	"github.com/sovereignty-go/protocol/dispatch/report"
	"github.com/sovereignty-go/protocol/dispatch/store"
)

// Name names a surface.
type Name string

// The surfaces.
const (
	CommandCenter Name = "command-center"
	Agents        Name = "agents"
	AgentDetail   Name = "agent-detail"
	Audit         Name = "audit"
	AuditDetail   Name = "audit-detail"
	Metrics       Name = "metrics"
	Retention     Name = "retention"
	Release       Name = "release"
)

// Names returns every surface.
func Names() []Name {
	return []Name{CommandCenter, Agents, AgentDetail, Audit, AuditDetail, Metrics, Retention, Release}
}

// Catalog is in the props of every element, and changes if their meaning does.
const Catalog = "sovereignty.operator.v1"

// Spec is a JSON Render flat spec. Stored text is only ever a string value in it,
// never a member's name, so a renderer cannot take it for an expression.
type Spec struct {
	Root     string             `json:"root"`
	Elements map[string]Element `json:"elements"`
}

// Element is one component, and the keys of those inside it.
type Element struct {
	Type     string   `json:"type"`
	Props    Props    `json:"props"`
	Children []string `json:"children"`
}

// Props is a component's data.
type Props interface {
	// Tables lays the data out for a renderer of text.
	Tables() []Table
}

// Tables returns the tables of every element, in reading order.
func (s *Spec) Tables() []Table {
	root := s.Elements[s.Root]
	tables := root.Props.Tables()
	for _, key := range root.Children {
		tables = append(tables, s.Elements[key].Props.Tables()...)
	}
	return tables
}

// add makes an element the root, if it is the first, and else a child of the root.
func (s *Spec) add(key, component string, props Props) {
	if root, ok := s.Elements[s.Root]; ok {
		root.Children = append(root.Children, key)
		s.Elements[s.Root] = root
	} else {
		key = s.Root
	}
	s.Elements[key] = Element{component, props, []string{}}
}

type heading struct {
	Catalog string `json:"catalog"`
	Title   string `json:"title"`
}

func titled(title string) heading { return heading{Catalog, title} }

// Source is what surfaces are drawn from.
type Source struct {
	Store     *store.Store // every surface but Release needs it
	Window    report.Window
	Status    presence.Status // if set, only agents with this status are listed
	Agent     string          // for AgentDetail; empty means the first that is listed
	BackupDir string          // if set, Retention shows the backups in it
	Root      string          // the source tree that Release looks at; empty means "."
}

// Render builds one surface.
func (from Source) Render(ctx context.Context, name Name) (*Spec, error) {
	if !slices.Contains(Names(), name) {
		return nil, fmt.Errorf("there is no surface %q", name)
	} else if from.Store == nil && name != Release {
		return nil, errors.New("this surface needs a database")
	}
	spec := &Spec{Root: string(name), Elements: make(map[string]Element)}
	build := map[Name]func(context.Context, *Spec) error{
		CommandCenter: from.commandCenter, Agents: from.agents, AgentDetail: from.agentDetail, Audit: from.audit,
		AuditDetail: from.auditDetail, Metrics: from.metrics, Retention: from.retention, Release: from.release,
	}[name]
	if err := build(ctx, spec); err != nil {
		return nil, err
	}
	return spec, nil
}
