# Takes Frigate's cameras, and writes each walker's name on Frigate's record of them.
frigate:
  url: https://frigate.example:8971
  username: gaitstream  # an admin; the password comes from GAITSTREAM_FRIGATE_PASSWORD
