// One gate stops the clock until something happens, and behind it each interrupt has a gate of its
// own. That costs a comparison for each source, and the clock gates have half a cycle.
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
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [7:0] sources_n_q, pending_n_q, enabled_n_q, active, changed, rising, claimed;
  logic [8:0] reaches;

  assign active  = ~(pending_n_q | enabled_n_q);
  assign changed = sources ^ ~sources_n_q;
  assign rising  = sources & sources_n_q;

  assign irq   = active != 8'd0;
  assign id[2] = active[3:0] == 4'd0;
  assign id[1] = active[1:0] == 2'd0 && (|active[3:2] || active[5:4] == 2'd0);
  assign id[0] = !active[0] && (active[1] ||
      !active[2] && (active[3] || !active[4] && (active[5] || !active[6])));

  assign reaches[0] = claim && irq;
  for (genvar i = 0; i < 8; i++) assign reaches[i+1] = reaches[i] && !active[i];
  assign claimed = reaches[7:0] & active;

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic event_clk, write_clk;
  assign event_clk = clk || !(rst || write || changed != 8'd0 || reaches[0]);
  assign write_clk = event_clk || !(rst || write);

  always_ff @(posedge write_clk) enabled_n_q <= ~(mask & {8{write && !rst}});

  for (genvar i = 0; i < 8; i++) begin : g_source
    logic source_clk;

    assign source_clk = event_clk || !(rst || changed[i] || claimed[i]);
    always_ff @(posedge source_clk) begin
      sources_n_q[i] <= rst || !sources[i];
      pending_n_q[i] <= rst || (!rising[i] && (pending_n_q[i] || claimed[i]));
    end
  end
endmodule
