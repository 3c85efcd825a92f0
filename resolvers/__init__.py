"""Every rule of Rostra, written once. The doors only translate."""
