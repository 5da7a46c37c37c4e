package npm

import (
	"maps"
	"slices"
	"strings"

	"satchel/internal/datasaver/forecast/npm/graph"
)

// overrides returns the replacements that a client reads from the project.
func (p *project) overrides(c client) []graph.Override {
	var all []graph.Override
	switch {
	case c == npm:
		all = nestedOverrides(p.manifest.Overrides, "")
	case c == bun && p.manifest.Overrides != nil: // Bun reads only the top level
		all = slices.DeleteFunc(nestedOverrides(p.manifest.Overrides, ""), func(o graph.Override) bool { return o.Under != "" })
	case c == pnpm:
		all = slices.Concat(catalog(p.pnpm.Catalog, "catalog:"), catalog(p.pnpm.Catalog, "catalog:default"))
		for name, entries := range p.pnpm.Catalogs {
			all = append(all, catalog(entries, "catalog:"+name)...)
		}
		all = slices.Concat(all, flatOverrides(p.manifest.Resolutions, cutYarnPath),
			flatOverrides(p.manifest.PNPM.Overrides, cutPNPMPath), flatOverrides(p.pnpm.Overrides, cutPNPMPath))
	default:
		all = flatOverrides(p.manifest.Resolutions, cutYarnPath)
	}
	for i, o := range all {
		if name, isReference := strings.CutPrefix(o.Spec, "$"); isReference {
			dep, _ := p.members["."].Dependency(name)
			all[i].Spec = dep.Spec
		}
	}
	return all
}

func catalog(entries map[string]string, reference string) []graph.Override {
	var all []graph.Override
	for name, spec := range entries {
		all = append(all, graph.Override{Name: name, When: reference, Spec: spec})
	}
	return all
}

// nestedOverrides reads npm's form, where an object holds the overrides below a
// package, and its own under ".".
func nestedOverrides(object map[string]any, under string) []graph.Override {
	var all []graph.Override
	for _, key := range slices.Sorted(maps.Keys(object)) {
		name, when := graph.SplitName(key)
		value := object[key]
		if below, ok := value.(map[string]any); ok {
			all, value = append(all, nestedOverrides(below, name)...), below["."]
		}
		if spec, ok := value.(string); ok && key != "." {
			all = append(all, graph.Override{Name: name, When: when, Under: under, Spec: spec})
		}
	}
	return all
}

// flatOverrides reads a table whose keys may name a dependent before the package.
func flatOverrides(table map[string]string, cut func(key string) (dependent, target string)) []graph.Override {
	var all []graph.Override
	for _, key := range slices.Sorted(maps.Keys(table)) {
		dependent, target := cut(key)
		under, _ := graph.SplitName(dependent)
		name, when := graph.SplitName(target)
		spec := table[key]
		if spec == "-" { // pnpm drops the dependency
			spec = "link:"
		}
		all = append(all, graph.Override{Name: name, When: strings.TrimPrefix(when, "npm:"), Under: under, Spec: spec})
	}
	return all
}

// cutYarnPath splits "a/**/@scope/b".
func cutYarnPath(key string) (dependent, target string) {
	var scope string
	for segment := range strings.SplitSeq(key, "/") {
		if strings.HasPrefix(segment, "@") {
			scope = segment + "/"
		} else if segment != "**" {
			dependent, target, scope = target, scope+segment, ""
		}
	}
	return dependent, target
}

// cutPNPMPath splits "a@1>b", but not at the sign in "b@>1".
func cutPNPMPath(key string) (dependent, target string) {
	for i := 1; i < len(key); i++ {
		if key[i] == '>' && !strings.ContainsRune(" |@", rune(key[i-1])) {
			return key[:i], key[i+1:]
		}
	}
	return "", key
}
