// Flags are clocked in small groups, and only when one of a group changes. Finding the changes
// costs a comparison for each source, and the clock gates have half a cycle.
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
  assign reaches[0] =  claim && irq;
  for (genvar i = 0; i < 7; i++) assign reaches[i+1] = reaches[i] && !active[i];

  assign id[2] = active[3:0] == 4'd0;
  assign id[1] = active[1:0] == 2'd0 && (|active[3:2] || active[5:4] == 2'd0);
  assign id[0] = !active[0] && (active[1] ||
      !active[2] && (active[3] || !active[4] && (active[5] || !active[6])));

  localparam int GROUP = 2;
  logic [7:0] rising, claimed;
  assign rising = sources & ~sources_q;
  assign claimed = reaches & active;

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic write_clk;
  assign write_clk = clk || !(write || rst);
  always_ff @(posedge write_clk) enabled_n_q <= ~(rst ? 8'd0 : mask);

  for (genvar i = 0; i < 8; i += GROUP) begin : g_group
    logic edge_clk;
    assign edge_clk = clk || !(rst || sources[i+:GROUP] != sources_q[i+:GROUP]);
    logic flag_clk;
    assign flag_clk = clk || !(rst || |rising[i+:GROUP] || claim && |active[i+:GROUP]);
    always_ff @(posedge edge_clk) sources_n_q[i+:GROUP] <= ~(rst ? '0 : sources[i+:GROUP]);
    always_ff @(posedge flag_clk) pending_n_q[i+:GROUP] <=
        ~(rst ? '0 : pending_q[i+:GROUP] & ~claimed[i+:GROUP] | rising[i+:GROUP]);
  end
endmodule
