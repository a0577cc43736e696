package store

// Version is the current format version.
var Version = len(component.Migrations)
