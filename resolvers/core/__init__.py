"""What every rule needs: its context, its caller, access, inputs and paging."""
