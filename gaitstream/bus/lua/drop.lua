-- Count messages that an ingest worker dropped while it had no Redis.
count('produced', tonumber(ARGV[1]))
count('dropped', tonumber(ARGV[1]))
