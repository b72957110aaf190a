"""What the site’s frame shows of backups."""
