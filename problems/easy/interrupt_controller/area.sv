// The claim ripples along to the first active interrupt, with no decoder, and a clock gate holds
// the enables. The paths are long.
module interrupt_controller (
  input  logic       clk,
  input  logic       rst,
  input  logic [7:0] sources,
  input  logic       write,
  input  logic [7:0] mask,
  input  logic       claim,
  output logic       irq,
  output logic [2:0] id
);
  logic [7:0] sources_q, pending_q, enabled_q, active, reaches;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [7:0] sources_n_q;
  assign sources_q = ~sources_n_q;
  logic [7:0] pending_n_q;
  assign pending_q = ~pending_n_q;
  logic [7:0] enabled_n_q;
  assign enabled_q = ~enabled_n_q;
  assign active = pending_q & enabled_q;
  assign irq = active != 8'd0;
  assign reaches[0] = claim;
  for (genvar i = 0; i < 7; i++) assign reaches[i+1] = reaches[i] && !active[i];

  assign id[2] = active[3:0] == 4'd0;
  assign id[1] = active[1:0] == 2'd0 && (|active[3:2] || active[5:4] == 2'd0);
  assign id[0] = !active[0] && (active[1] ||
      !active[2] && (active[3] || !active[4] && (active[5] || !active[6])));

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic write_clk;
  assign write_clk = clk || !(write || rst);

  always_ff @(posedge write_clk) enabled_n_q <= ~(rst ? 8'd0 : mask);
  always_ff @(posedge clk) begin
    sources_n_q <= ~(rst ? 8'd0 : sources);
    pending_n_q <= ~(pending_q & {8{!rst}} & ~(reaches & enabled_q) |
        sources & {8{!rst}} & ~sources_q);
  end
endmodule
