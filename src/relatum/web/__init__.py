"""HTTP in, one API call, result out."""
