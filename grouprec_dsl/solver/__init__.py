"""The methods that find a group. Nothing here sees text or files."""
