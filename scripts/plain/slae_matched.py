from scripts.plain.sslae import train

__all__ = ["train"]
