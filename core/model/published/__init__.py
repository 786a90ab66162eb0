"""The papers' methods: DEC, IDEC, SDEC and SC-DEC."""
