// Package release tests what users install: the archives, the packages and the system service.
package release
