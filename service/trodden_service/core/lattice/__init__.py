"""SOM and DSOM with interpolated Q-values (Calba, Dutech and Fix 2021)."""
