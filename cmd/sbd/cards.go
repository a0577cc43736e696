package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/internal/cli"
)

const cardSuffix = ".card.json"

func cardListCommand(at *site) *cobra.Command {
	type row struct {
		ID          string               `json:"agent_id"`
		Transport   dispatch.Transport   `json:"transport"`
		Endpoint    string               `json:"endpoint"`
		Capability  handoff.Capability   `json:"permission_policy"`
		Sensitivity dispatch.Sensitivity `json:"sensitivity"`
		Skills      []string             `json:"skills"`
	}
	cmd := &cobra.Command{Use: "cards", Aliases: []string{"card-list"}, Short: "List the agents", Example: "  sbd cards"}
	return listing(at, cmd, "NAME TRANSPORT CAPABILITY SENSITIVITY SKILLS ENDPOINT", func(t *table) error {
		fleet, err := t.store.Fleet(t.ctx)
		if err != nil {
			return err
		}
		for _, c := range fleet.Cards() {
			r := row{c.Name, c.Transport, c.Endpoint(), c.Bound(), c.Sensitivity, nil}
			for _, skill := range c.Skills {
				r.Skills = append(r.Skills, skill.ID)
			}
			if err := t.add(r, r.ID, string(r.Transport), string(r.Capability), string(r.Sensitivity), strings.Join(r.Skills, ","), r.Endpoint); err != nil {
				return err
			}
		}
		return nil
	})
}

func cardRemoveCommand(at *site) *cobra.Command {
	return &cobra.Command{
		Use: "card-remove NAME", Short: "Remove an agent, but not the rules that name it", Example: "  sbd card-remove shout", Args: cobra.ExactArgs(1),
		RunE: at.run(writing, func(j job) error { return j.store.RemoveCard(j.ctx, j.args[0]) }),
	}
}

func cardApplyCommand(at *site) *cobra.Command {
	return &cobra.Command{
		Use: "card-apply PATH...", Short: "Add or replace cards from files, or from folders of *" + cardSuffix,
		Example: "  sbd card-apply cards/", Args: cobra.MinimumNArgs(1),
		RunE: at.run(writing, func(j job) error {
			cards, err := loadCards(j.args...)
			if err != nil {
				return err
			}
			return applyCards(j, cards)
		}),
	}
}

func loadCards(paths ...string) (cards []*dispatch.Card, err error) {
	var files []string
	for _, path := range paths {
		entries, notFolder := os.ReadDir(path)
		before := len(files)
		if notFolder != nil {
			files = append(files, path)
		}
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), cardSuffix) {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s holds no file named *%s", path, cardSuffix)
		}
	}
	for _, file := range files {
		card, err := cli.Load(file, dispatch.ParseCard)
		if err != nil {
			return nil, err
		}
		cards = append(cards, card)
	}
	return cards, nil
}

// applyCards only warns of a card that cannot run here, since its program may
// be installed later, or on another node.
func applyCards(j job, cards []*dispatch.Card) error {
	if err := j.store.PutCards(j.ctx, cards...); err != nil {
		return err
	}
	for _, card := range cards {
		if err := j.site.forwarder().Check(card); err != nil {
			j.Notef("Set the card %s, which cannot be reached yet: %v", card.Name, err)
		} else {
			j.Notef("Set the card %s.", card.Name)
		}
	}
	return nil
}

func cardExportCommand(at *site) *cobra.Command {
	cmd := &cobra.Command{
		Use: "card-export (NAME | --output FOLDER)", Short: "Print a card's file, or write every card to a folder",
		Example: "  sbd card-export shout\n  sbd card-export --output cards/", Args: cobra.MaximumNArgs(1),
	}
	folder := cmd.Flags().String("output", "", "write NAME"+cardSuffix+" files in `FOLDER`")
	cmd.RunE = at.run(reading, func(j job) error {
		fleet, err := j.store.Fleet(j.ctx)
		if err != nil {
			return err
		}
		cards := fleet.Cards()
		if len(j.args) > 0 {
			if cards = []*dispatch.Card{fleet.Card(j.args[0])}; cards[0] == nil {
				return fmt.Errorf("the card %s %w", j.args[0], store.ErrNotFound)
			}
		} else if *folder == "" {
			return cli.Usagef("name a card, or give --output")
		}
		for _, card := range cards {
			data, err := dispatch.FormatCard(card)
			if data = append(data, '\n'); err != nil {
				return err
			}
			if *folder == "" {
				_, err = j.Stdout.Write(data)
			} else if err = os.MkdirAll(*folder, 0o700); err == nil {
				err = os.WriteFile(filepath.Join(*folder, card.Name+cardSuffix), data, 0o600)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return cmd
}
