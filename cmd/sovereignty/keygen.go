package main

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/internal/cli"
	"github.com/sovereignty-go/protocol/keys"
	"github.com/sovereignty-go/protocol/sovereignty"
)

type newFile struct {
	path string
	data []byte
	mode fs.FileMode
}

func keygenCommand() *cobra.Command {
	var (
		name, verifier string
		locked         bool
	)
	cmd := &cobra.Command{
		Use:   "keygen --out NAME",
		Short: "Make an Ed25519 key",
		Long: `Write a private key to NAME and its public key to NAME.pub, in OpenSSH format.
With --verifier, also write NAME.jwks, which 'validate --keys' takes. No file is
ever overwritten.`,
		Example: `  sovereignty keygen --out agent
  sovereignty keygen --out laptop --verifier laptop`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if name == "" || verifier == "" && cmd.Flags().Changed("verifier") {
				return cli.Usagef("--out needs a name, and --verifier an id")
			}
			var passphrase []byte
			if locked {
				if passphrase, err = newPassphrase(); err != nil {
					return err
				}
			}
			public, private, _ := ed25519.GenerateKey(nil) // the system's source never fails
			encoded, err := keys.MarshalPrivate(private, passphrase)
			if err != nil {
				return err
			}
			files := []newFile{{name, encoded, 0o600}, {name + ".pub", []byte(keys.FormatPublic(public) + "\n"), 0o644}}
			if verifier != "" {
				var set sovereignty.VerifierKeys
				if err := set.Add(verifier, public); err != nil {
					return err
				}
				if encoded, err = set.MarshalJSON(); err != nil {
					return err
				}
				files = append(files, newFile{name + ".jwks", append(encoded, '\n'), 0o644})
			}
			if err := createAll(files); err != nil {
				return err
			}
			made := struct {
				KeyID string   `json:"kid"`
				Files []string `json:"files"`
			}{KeyID: keys.Thumbprint(public)}
			for _, file := range files {
				made.Files = append(made.Files, file.path)
			}
			return cli.PrintJSON(made)
		},
	}
	cli.RequiredFlag(cmd, &name, "out", "the private key's file `NAME`")
	cmd.Flags().StringVar(&verifier, "verifier", "", "also write a JWK set that ties the key to this verifier `ID`")
	cmd.Flags().BoolVar(&locked, "passphrase", false, "ask for a passphrase, and encrypt the private key with it")
	return cmd
}

func newPassphrase() ([]byte, error) {
	first, err := cli.AskSecret("Passphrase: ")
	if err != nil {
		return nil, fmt.Errorf("--passphrase needs a terminal: %w", err)
	}
	second, err := cli.AskSecret("The same again: ")
	if err == nil && (len(first) == 0 || !bytes.Equal(first, second)) {
		err = errors.New("the passphrases are empty or differ")
	}
	return first, err
}

// createAll makes every file or none.
func createAll(files []newFile) error {
	if len(files) == 0 {
		return nil
	}
	first := files[0]
	file, err := os.OpenFile(first.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, first.mode)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, and keys are never overwritten; choose another name", first.path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(first.data)
	if err = cmp.Or(err, file.Sync(), file.Close()); err == nil {
		err = createAll(files[1:])
	}
	if err != nil {
		_ = os.Remove(first.path)
	}
	return err
}
