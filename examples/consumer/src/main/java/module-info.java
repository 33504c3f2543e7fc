module com.example.consumer {
    requires io.gpuaas.adapter;
}
