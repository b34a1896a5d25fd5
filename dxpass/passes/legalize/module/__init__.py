"""The steps that give a module DXIL's linkage, metadata and flags."""
