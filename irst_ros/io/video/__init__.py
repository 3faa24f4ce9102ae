"""Video files, RTSP streams and encoded topics, read and written with PyAV."""
