// Both results are sliding windows on the last eight bytes, so nothing is ever cleared. Each byte
// is added to eight partial sums that shift along, one XOR apart. That takes about 85 flops.
module block_parity (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] data,
  output logic       out_valid,
  output logic [7:0] rows,
  output logic [7:0] columns
);
  logic [63:0] sums_q;
  logic [6:0]  earlier_q;
  logic [7:0]  ring_q;
  logic [1:0]  halves_q, combs_q;

  assign columns = sums_q[63:56];
  assign rows    = {^combs_q, earlier_q};

  logic byte_en_l, byte_clk;
  always_latch if (!clk) byte_en_l = in_valid || rst;
  assign byte_clk = clk & byte_en_l;

  // A token goes round the ring. It is a 0 in the odd places, so that a step is one inverting gate.
  always_ff @(posedge byte_clk) begin
    ring_q    <= rst ? 8'b1010_1011 : ~{ring_q[6:0], ring_q[7]};
    sums_q    <= (sums_q << 8) ^ {8{data}};
    halves_q  <= {^data[7:4], ^data[3:0]};
    combs_q   <= {^(data & 8'haa), ^(data & 8'h55)};
    earlier_q <= {^halves_q, earlier_q[6:1]};
  end

  always_ff @(posedge clk) out_valid <= !rst && in_valid && !ring_q[7];
endmodule
