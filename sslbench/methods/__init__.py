"""The methods: one file for each, behind the contract in `base`."""
