//go:build integration

// Crossvet runs the checks of go vet, for the system that GOOS names. It reads
// dependencies as source, where go vet would first compile them all for that system.
package main

import (
	"golang.org/x/tools/go/analysis/multichecker"
	"golang.org/x/tools/go/analysis/suite/vet"
)

func main() { multichecker.Main(vet.Suite...) }
