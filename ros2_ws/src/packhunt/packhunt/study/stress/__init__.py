"""`packhunt stress`: a search for a run that breaks the safety promise."""
