"""The quiz bank: questions kept as TOML, and the closed forms that are drawn from them."""
