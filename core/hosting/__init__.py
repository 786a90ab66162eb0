"""What only the app needs: the folder of projects, who may enter, and the open projects."""
