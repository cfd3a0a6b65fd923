"""How able a model is for a use, from published scores. docs/ability.md gives the method and its error."""
