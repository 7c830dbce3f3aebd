// Row parities shift in behind a marker bit, whose arrival at the far end replaces the counter. One
// gated clock replaces every enable, and its enable has half a cycle.
module block_parity (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] data,
  output logic       out_valid,
  output logic [7:0] rows,
  output logic [7:0] columns
);
  logic more_q, eighth;

  assign eighth = more_q && rows[0];

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic byte_clk;
  assign byte_clk = clk || !(in_valid || rst);

  always_ff @(posedge byte_clk) begin
    rows    <= {^data, more_q ? rows[7:1] : 7'b1000000};
    more_q  <= !rst && !eighth;
    columns <= (more_q ? columns : 8'd0) ^ data;
  end

  always_ff @(posedge clk) out_valid <= !rst && in_valid && eighth;
endmodule
