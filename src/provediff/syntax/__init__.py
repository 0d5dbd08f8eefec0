"""Syntax trees and outlines, with no knowledge of any one language."""
