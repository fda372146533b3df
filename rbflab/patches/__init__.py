"""The partition of unity: small networks on overlapping patches (Chapter 17)."""
