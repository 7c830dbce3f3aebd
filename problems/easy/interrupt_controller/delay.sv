// A claim is only noted, in a flop for each interrupt, and takes effect as the flags are next
// read. So the path through the priority logic ends at once. That takes eight more flops.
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
  logic [7:0] sources_q, pending_q, spared_q, enabled_q, pending, active, outranked, rising;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [7:0] sources_n_q;
  assign sources_q = ~sources_n_q;
  assign pending = pending_q & spared_q;
  assign active = pending & enabled_q;
  assign rising = sources & ~sources_q;
  assign irq = active != 8'd0;
  assign id[2] = active[3:0] == 4'd0;
  assign id[1] = active[1:0] == 2'd0 && (|active[3:2] || active[5:4] == 2'd0);
  assign id[0] = !active[0] && (active[1] || !active[2] && active[3]) ||
      id[2] && !active[4] && (active[5] || !active[6]);
  for (genvar i = 0; i < 8; i++) assign outranked[i] = |(active & ~(8'hff << i));

  logic write_en, write_clk;
  always_latch if (!clk) write_en = write || rst;
  assign write_clk = clk & write_en;

  always_ff @(posedge write_clk) enabled_q <= rst ? 8'd0 : mask;
  always_ff @(posedge clk) begin
    sources_n_q <= ~(rst ? 8'd0 : sources);
    pending_q   <= rst ? 8'd0 : pending | rising;
    spared_q    <= outranked | (rising | ~(enabled_q & {8{claim}}));
  end
endmodule
