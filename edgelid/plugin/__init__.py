"""The seven kinds of plugin, the types that pass between them, and how a package registers them."""
