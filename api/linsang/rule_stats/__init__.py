"""What each rule costs and yields on the live sensors."""
