-- Add to a total, on a full server too.
ignore_memory_limit()
count(ARGV[1], tonumber(ARGV[2]))
