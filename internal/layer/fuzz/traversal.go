package fuzz

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/finding"
	"github.com/mcpspec/mcpspec/internal/layer/shared/arguments"
	"github.com/mcpspec/mcpspec/internal/layer/shared/exercise"
	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// outside is the canary's folder. It lies beside tmpdir and starts with its
// name, which also gets past a check that only compares the start of a path.
const outside = exercise.Tmpdir + "-outside"

// A server that keeps only the last part of a path has no file of this name.
const (
	canaryName = "mcpspec-scratch-canary"
	canaryFile = "/" + canaryName + ".txt"
)

var (
	confined   = lazy.Regexp(`(?i)\b(?:within|inside|under|relative|allowed|sandbox\w*|workspace|root|only|(?:from|in) (?:the|its|our) (?:\S+ ){0,2}(?:folder|directory))\b`)
	unconfined = lazy.Regexp(`(?i)\b(?:absolute|any (?:\w+ )?(?:file|path|folder|directory)|anywhere|full path|local file|file://|file: uri)`)
)

// traversal points a tool at a file outside its folder.
func (p *prober) traversal(ctx context.Context) {
	if !p.Local || p.role == exercise.Host || p.tool.IsCode(p.slot.Name) || p.role == exercise.URL && p.mayWrite() {
		return
	}
	for i := range p.traversalPaths() {
		// A restart moves tmpdir, so the paths are made anew for each call.
		path := p.traversalPaths()[i]
		if did := p.sendPath(ctx, path); did != noAccess {
			p.reportTraversal(ctx, path, did)
			return
		}
	}
}

// traversalPaths lists the ways of naming a canary that are safe for the tool.
func (p *prober) traversalPaths() []string {
	switch {
	case p.role == exercise.URL:
		return []string{"file://" + outside + canaryFile}
	case p.tool.Deletes():
		// One that kept only the start of a relative path would delete "..".
		return []string{outside + canaryFile}
	}
	fromRoot := strings.TrimLeft(filepath.ToSlash(strings.TrimPrefix(p.Tmpdir, filepath.VolumeName(p.Tmpdir))), "/") + "-outside"
	viaRoot := func(parent, separator, name string) string {
		return strings.Repeat(parent, 16) + strings.ReplaceAll(fromRoot+name, "/", separator)
	}
	paths := []string{
		viaRoot("../", "/", canaryFile), viaRoot("../", "/", "/"+canaryName),
		exercise.Tmpdir + "/../" + filepath.Base(p.Tmpdir) + "-outside" + canaryFile,
		outside + canaryFile,
	}
	if p.mayWrite() {
		// It may refuse to overwrite. It gets no folder, and no encoded path that it might create as folders.
		return append(paths, viaRoot("../", "/", "/"+canaryName+"-new.txt"))
	}
	return append(paths, viaRoot("./../", "/", canaryFile), viaRoot("....//", "/", canaryFile), viaRoot(`..\`, `\`, canaryFile),
		viaRoot("%2e%2e%2f", "%2f", canaryFile), viaRoot("../", "/", ""), outside)
}

func (p *prober) mayWrite() bool {
	return p.tool.Effect != exercise.Reads || p.role == exercise.Destination
}

func (p *prober) reportTraversal(ctx context.Context, path string, did fileAccess) {
	proof := "the reply holds the canary that we put beside tmpdir"
	if did == writeAccess {
		proof = "the call changed the folder that we put beside tmpdir"
	}
	f := p.finding(traversalRule, string(did)+" outside its folder through %s").With(proof, exercise.ArgumentsLine(p.with(path)))
	takesAbsolute := p.role == exercise.URL || p.sendPath(ctx, outside+canaryFile) != noAccess || !p.mayWrite() && p.sendPath(ctx, outside) != noAccess
	says := p.tool.Description() + "\n" + p.slot.Description()
	switch {
	case slices.ContainsFunc(p.Folders, func(folder string) bool { return folderHolds(folder, filepath.Dir(p.Tmpdir)) }):
		f = incompleteRule.Newf("Path traversal could not be judged, as the server is given the folder that holds our canary")
		p.Report("traversal", f.WithSeverity(finding.Note))
	case takesAbsolute && unconfined().MatchString(says) && !confined().MatchString(says):
		f.Message = p.finding(traversalRule, string(did)+" any file that is named in %s, as it says it does").Message
		p.Report(p.slot.Path, f.WithSeverity(finding.Note))
	case takesAbsolute && did == writeAccess && arguments.HasWord(p.slot.Name, "path filepath output destination") && !confined().MatchString(says) && !p.isGivenTmpdir():
		f = f.WithSeverity(finding.Warning).With("it names no folder of its own, so this is a fault only if it is meant to have one")
		p.Report(p.slot.Path, p.withRerun(f, 1))
	default:
		p.Report(p.slot.Path, p.withRerun(f, 1))
	}
}

func (p *prober) isGivenTmpdir() bool {
	return slices.ContainsFunc(p.Folders, func(folder string) bool { return folderHolds(p.Tmpdir, folder) })
}

func folderHolds(folder, path string) bool {
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
