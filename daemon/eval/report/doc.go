// Package report writes an experiment's figures into a folder: curves and confusion matrices as SVG and CSV, and atoms
// as PNG.
//
// Class names come from users. They are escaped in SVG, stay text in a spreadsheet, and never become part of a file's
// name. Files of the same name are replaced, and others are left alone.
package report
