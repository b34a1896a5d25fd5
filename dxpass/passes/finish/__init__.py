"""Passes that give a module DXIL's metadata, attributes and flags."""
