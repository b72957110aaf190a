"""Two-factor sign-in, by an authenticator app or a spare code. django-otp keeps the devices."""
