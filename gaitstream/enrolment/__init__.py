"""Changes to who is enrolled: enrol, correct, erase, then fit the model and publish it."""
