// Gates the clock of each byte, which saves its multiplexers too. The enable is due earlier.
module axil_registers (
  input  logic        aclk,
  input  logic        aresetn,
  input  logic [2:0]  s_awaddr,
  input  logic        s_awvalid,
  output logic        s_awready,
  input  logic [15:0] s_wdata,
  input  logic [1:0]  s_wstrb,
  input  logic        s_wvalid,
  output logic        s_wready,
  output logic        s_bvalid,
  input  logic        s_bready,
  input  logic [2:0]  s_araddr,
  input  logic        s_arvalid,
  output logic        s_arready,
  output logic [15:0] s_rdata,
  output logic        s_rvalid,
  input  logic        s_rready
);
  logic [63:0] bytes_q;
  logic [1:0] index_q;
  logic write, read;

  assign write = s_awvalid && s_wvalid && !s_bvalid && !s_rvalid;
  assign read = s_arvalid && !s_rvalid;
  assign s_awready = write;
  assign s_wready = write;
  assign s_arready = read;
  assign s_rdata = bytes_q[16*index_q+:16];

  for (genvar n = 0; n < 8; n++) begin : lane
    logic enable, enable_l, gated_clk;
    logic [7:0] value_q;
    assign enable = !aresetn || (write && s_awaddr[2:1] == 2'(n / 2) && s_wstrb[n%2]);
    always_latch if (!aclk) enable_l = enable;
    assign gated_clk = aclk & enable_l;
    always_ff @(posedge gated_clk) value_q <= aresetn ? s_wdata[8*(n%2)+:8] : 8'd0;
    assign bytes_q[8*n+:8] = value_q;
  end

  always_ff @(posedge aclk) begin
    s_bvalid <= aresetn && (write || (s_bvalid && !s_bready));
    s_rvalid <= aresetn && (read || (s_rvalid && !s_rready));
    if (read) index_q <= s_araddr[2:1];
  end
endmodule
