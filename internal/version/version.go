// Package version names this release.
package version

// Number is the release of both programs and of the Hermes plugin.
const Number = "0.1.0"
