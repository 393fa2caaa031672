@echo off
"%~dp0..\runtime\bin\node.exe" "%~dp0..\dist\cli.js" %*
exit /b %errorlevel%
