// Fetch runs ahead along a predicted path. One execute stage works in program order, and hands each
// instruction to a reorder buffer, where loads wait for their data and traps are taken. A computation
// or branch that needs a load's result does not wait: a second ALU executes it as it retires.
module rv32im_core (
  input  logic        clk,
  input  logic        rst,
  input  logic        irq,
  output logic        imem_valid,
  input  logic        imem_ready,
  output logic [31:0] imem_addr,
  input  logic        imem_rvalid,
  input  logic [31:0] imem_rdata,
  input  logic        imem_rerror,
  output logic        dmem_valid,
  input  logic        dmem_ready,
  output logic [31:0] dmem_addr,
  output logic        dmem_write,
  output logic [3:0]  dmem_strobe,
  output logic [31:0] dmem_wdata,
  input  logic        dmem_rvalid,
  input  logic [31:0] dmem_rdata,
  input  logic        dmem_rerror,
  output logic        retire_valid,
  output logic [31:0] retire_pc,
  output logic        retire_trap,
  output logic [4:0]  retire_rd,
  output logic [31:0] retire_value
);
  // The instruction in the execute stage.
  logic [31:0] pc_q, instr, predicted_pc, next_pc;
  logic        fetched, fetch_failed, execute, mispredicted, jumps;
  // From the oldest instruction.
  logic        take_trap, wrong_path, flush, head_jumps;
  logic [31:0] flush_pc;

  function automatic logic [31:0] branch_offset(input logic [31:0] bits);
    branch_offset = {{20{bits[31]}}, bits[7], bits[30:25], bits[11:8], 1'b0};
  endfunction

  // ---------------------------------------------------------------- Decode
  wire [6:0] opcode = instr[6:0];
  wire [4:0] rd     = instr[11:7];
  wire [2:0] funct3 = instr[14:12];
  wire [4:0] rs1    = instr[19:15];
  wire [4:0] rs2    = instr[24:20];
  wire [6:0] funct7 = instr[31:25];

  wire [31:0] imm_i = {{20{instr[31]}}, instr[31:20]};
  wire [31:0] imm_s = {{20{instr[31]}}, funct7, rd};
  wire [31:0] imm_b = branch_offset(instr);
  wire [31:0] imm_u = {instr[31:12], 12'd0};
  wire [31:0] imm_j = {{12{instr[31]}}, instr[19:12], instr[20], instr[30:21], 1'b0};

  wire is_shift  = funct3[1:0] == 2'b01;
  wire funct7_ok = funct7 == 7'h00 || (funct7 == 7'h20 && (funct3 == 3'd0 || funct3 == 3'd5));
  wire is_lui    = opcode == 7'h37;
  wire is_auipc  = opcode == 7'h17;
  wire is_jal    = opcode == 7'h6f;
  wire is_jalr   = opcode == 7'h67 && funct3 == 3'd0;
  wire is_branch = opcode == 7'h63 && funct3[2:1] != 2'b01;
  wire is_load   = opcode == 7'h03 && funct3 != 3'd3 && funct3 < 3'd6;
  wire is_store  = opcode == 7'h23 && funct3 < 3'd3;
  wire is_op_imm = opcode == 7'h13 && (!is_shift || funct7_ok);
  wire is_op     = opcode == 7'h33 && funct7_ok;
  wire is_muldiv = opcode == 7'h33 && funct7 == 7'h01;
  wire is_fence  = opcode == 7'h0f && funct3 == 3'd0;
  wire is_fencei = opcode == 7'h0f && funct3 == 3'd1;
  wire is_csr    = opcode == 7'h73 && funct3[1:0] != 2'd0;
  wire is_ecall  = instr == 32'h00000073;
  wire is_ebreak = instr == 32'h00100073;
  wire is_mret   = instr == 32'h30200073;
  wire is_wfi    = instr == 32'h10500073;
  wire is_div    = is_muldiv && funct3[2];
  wire is_memory = is_load || is_store;

  wire uses_rs2  = is_branch || is_store || is_op || is_muldiv;
  wire uses_rs1  = uses_rs2 || is_jalr || is_load || is_op_imm;
  wire writes_rd = is_lui || is_auipc || is_jal || is_jalr || is_load || is_op_imm || is_op
                || is_muldiv || is_csr;

  // ---------------------------------------------------------------- Reorder buffer and operands
  logic [31:0] rob_pc     [8];
  logic [31:0] rob_value  [8];  // the result, an open access's address, a guessed pc, or mtval
  logic [4:0]  rob_rd     [8];
  logic [4:0]  rob_cause  [8];  // bit 4 marks an interrupt
  logic [31:0] rob_instr  [8];
  logic [7:0]  rob_late_q;      // left for the second ALU
  logic [7:0]  rob_guess_q;     // a late branch, whose prediction was followed
  logic [7:0]  rob_done_q, rob_trap_q;
  logic [3:0]  rob_head_q, rob_tail_q;
  logic        halted_q;        // the buffer holds a trap, so nothing more may start

  wire [2:0] head      = rob_head_q[2:0];
  wire [2:0] tail      = rob_tail_q[2:0];
  wire       rob_empty = rob_head_q == rob_tail_q;
  wire       rob_full  = head == tail && !rob_empty;

  logic [31:0] registers [32];
  logic [2:0]  writer    [32];  // the youngest entry that writes each register
  logic [31:0] pending_q;

  wire [2:0]  writer1 = writer[rs1];
  wire [2:0]  writer2 = writer[rs2];
  wire [31:0] a = rs1 == 5'd0 ? 32'd0 : pending_q[rs1] ? rob_value[writer1] : registers[rs1];
  wire [31:0] b = rs2 == 5'd0 ? 32'd0 : pending_q[rs2] ? rob_value[writer2] : registers[rs2];
  wire lacks_operand = (uses_rs1 && pending_q[rs1] && !rob_done_q[writer1])
                    || (uses_rs2 && pending_q[rs2] && !rob_done_q[writer2]);

  // ---------------------------------------------------------------- Arithmetic and branches
  logic [31:0] alu;
  logic        condition;
  rv32im_alu early_alu (.instr, .a, .b, .result(alu), .condition);

  wire signed [32:0] factor_a = {a[31] && funct3[1:0] != 2'd3, a};
  wire signed [32:0] factor_b = {b[31] && !funct3[1], b};
  wire signed [63:0] product  = factor_a * factor_b;

  wire [31:0] link      = pc_q + 32'd4;
  wire [31:0] address   = a + (is_store ? imm_s : imm_i);
  wire [31:0] target    = is_jalr ? {address[31:1], 1'b0} : pc_q + (is_jal ? imm_j : imm_b);
  assign jumps = is_jal || is_jalr || (is_branch && condition);

  logic        div_start, div_busy, div_done;
  logic [31:0] div_result;

  rv32im_divider divider (
    .clk, .clear(rst || flush || execute), .start(div_start), .is_signed(!funct3[0]),
    .wants_remainder(funct3[1]), .a, .b, .busy(div_busy), .done(div_done), .result(div_result)
  );

  // ---------------------------------------------------------------- CSRs
  logic        mie_q, mpie_q, meie_q, uncounted_q;
  logic [31:0] mtvec_q, mepc_q, mscratch_q, mcause_q, mtval_q, minstret_q;
  logic [31:0] csr_old;
  logic        csr_ok;

  wire [11:0] csr        = instr[31:20];
  wire        csr_writes = !funct3[1] || rs1 != 5'd0;
  wire [31:0] csr_source = funct3[2] ? {27'd0, rs1} : a;
  wire [31:0] csr_new    = !funct3[1] ? csr_source
                         : funct3[0]  ? csr_old & ~csr_source : csr_old | csr_source;

  always @* begin
    csr_ok  = 1'b1;
    csr_old = minstret_q;
    case (csr)
      12'h300: csr_old = {19'd0, 2'b11, 3'd0, mpie_q, 3'd0, mie_q, 3'd0};
      12'h304: csr_old = {20'd0, meie_q, 11'd0};
      12'h305: csr_old = mtvec_q;
      12'h340: csr_old = mscratch_q;
      12'h341: csr_old = mepc_q;
      12'h342: csr_old = mcause_q;
      12'h343: csr_old = mtval_q;
      12'hc02: csr_ok  = !csr_writes;
      default: csr_ok  = csr == 12'hb02;
    endcase
  end

  // ---------------------------------------------------------------- Data accesses
  // Each open access has a note: its buffer entry, and which half of a crossing access it is.
  logic [4:0]  notes [8];
  logic [3:0]  note_head_q, note_tail_q;
  logic        second_q;  // the first half of the present instruction has been requested
  logic [31:0] low_data_q;
  logic        low_failed_q;

  wire        drained    = note_head_q == note_tail_q;
  wire        notes_full = note_head_q[2:0] == note_tail_q[2:0] && !drained;
  wire [7:0]  lanes      = {4'd0, funct3[1], funct3[1], funct3[1:0] != 2'd0, 1'b1} << address[1:0];
  wire [63:0] store_data = {32'd0, b} << {address[1:0], 3'd0};
  wire        first_half = lanes[4] && !second_q;
  wire [31:0] word       = {address[31:2] + {29'd0, second_q}, 2'd0};
  wire        has_effect = is_store || word[31];
  wire        certain    = drained && rob_guess_q == 8'd0;
  wire        bus_free   = (!dmem_valid || dmem_ready) && (has_effect ? certain : !notes_full);

  // ---------------------------------------------------------------- Execute
  wire legal = is_csr ? csr_ok : writes_rd || is_branch || is_store || is_fence || is_fencei
                                 || is_mret || is_wfi;
  wire interrupt   = irq && mie_q && meie_q && !second_q;
  wire half_failed = second_q && drained && low_failed_q;
  wire misaligned  = jumps && target[1];
  wire traps       = interrupt || fetch_failed || !legal || misaligned || half_failed;

  // An instruction that changes a CSR or refetches waits until all earlier ones have retired.
  wire serial    = is_csr || is_mret || is_fencei;
  wire late      = lacks_operand && (is_op || is_op_imm || (is_branch && !target[1]));
  wire guesses   = late && is_branch;
  wire can_start = fetched && !halted_q && !wrong_path && !rob_full && (late || !lacks_operand)
                && (!serial || rob_empty);
  wire request   = can_start && !traps && is_memory && bus_free;
  assign div_start = can_start && is_div && !div_busy;
  assign execute   = can_start && (traps || (is_memory ? bus_free && !first_half
                                                       : !is_div || div_done));
  wire completes = execute && !traps;

  logic [4:0]  cause;
  logic [31:0] trap_value;
  always @* begin
    trap_value = 32'd0;
    if (interrupt) cause = 5'h1b;
    else if (fetch_failed) {cause, trap_value} = {5'd1, pc_q};
    else if (is_ecall) cause = 5'd11;
    else if (is_ebreak) cause = 5'd3;
    else if (!legal) {cause, trap_value} = {5'd2, instr};
    else if (jumps) {cause, trap_value} = {5'd0, target};
    else {cause, trap_value} = {is_store ? 5'd7 : 5'd5, address};
  end

  wire [31:0] result = is_lui            ? imm_u
                     : is_auipc          ? pc_q + imm_u
                     : is_jal || is_jalr ? link
                     : is_branch         ? predicted_pc
                     : is_memory         ? address
                     : is_csr            ? csr_old
                     : is_div            ? div_result
                     : !is_muldiv        ? alu
                     : funct3 == 3'd0    ? product[31:0] : product[63:32];

  assign next_pc      = guesses ? predicted_pc : is_mret ? mepc_q : jumps ? target : link;
  assign mispredicted = completes && next_pc != predicted_pc;

  rv32im_fetch fetch (
    .clk, .rst, .imem_valid, .imem_ready, .imem_addr, .imem_rvalid, .imem_rdata, .imem_rerror,
    .fetched, .instr, .fetch_failed, .predicted_pc, .take(execute),
    .redirect(flush || mispredicted || (completes && is_fencei)),
    .redirect_pc(flush ? flush_pc : next_pc),
    .learn(mispredicted || (flush && !take_trap)), .learn_pc(flush ? retire_pc : pc_q),
    .learn_jumps(flush ? head_jumps : jumps), .learn_call(!flush && is_jal && rd == 5'd1),
    .learn_return(!flush && instr == 32'h00008067)
  );

  always_ff @(posedge clk) begin
    if (dmem_ready) dmem_valid <= 1'b0;
    if (request) begin
      dmem_valid  <= 1'b1;
      dmem_addr   <= word;
      dmem_write  <= is_store;
      dmem_strobe <= second_q ? lanes[7:4] : lanes[3:0];
      dmem_wdata  <= second_q ? store_data[63:32] : store_data[31:0];
      notes[note_tail_q[2:0]] <= {first_half, second_q, tail};
      note_tail_q <= note_tail_q + 4'd1;
      second_q    <= first_half;
    end
    if (dmem_rvalid) note_head_q <= note_head_q + 4'd1;
    if (flush) second_q <= 1'b0;
    if (rst) begin
      dmem_valid  <= 1'b0;
      note_head_q <= 4'd0;
      note_tail_q <= 4'd0;
      second_q    <= 1'b0;
    end
  end

  // ---------------------------------------------------------------- Responses
  wire [4:0]  note         = notes[note_head_q[2:0]];
  wire [2:0]  entry        = note[2:0];
  wire        answers_low  = note[4];
  wire        answers_high = note[3];
  wire [31:0] entry_addr   = rob_value[entry];
  wire [31:0] entry_instr  = rob_instr[entry];
  wire [2:0]  entry_funct3 = entry_instr[14:12];
  wire [63:0] both_words   = {dmem_rdata, answers_high ? low_data_q : dmem_rdata};
  wire [31:0] raw          = both_words[{1'b0, entry_addr[1:0], 3'd0} +: 32];
  wire [31:0] loaded = entry_funct3[1] ? raw
                     : entry_funct3[0] ? {{16{raw[15] && !entry_funct3[2]}}, raw[15:0]}
                                       : {{24{raw[7] && !entry_funct3[2]}}, raw[7:0]};
  wire low_failed = answers_high && low_failed_q;
  wire failed     = dmem_rerror || low_failed;

  // ---------------------------------------------------------------- Retire
  wire [31:0] head_instr = rob_instr[head];
  wire [31:0] head_value = rob_value[head];
  wire [4:0]  head_cause = rob_cause[head];
  wire [4:0]  head_rs1   = head_instr[19:15];
  wire [4:0]  head_rs2   = head_instr[24:20];
  logic [31:0] late_result;

  rv32im_alu late_alu (
    .instr(head_instr), .a(head_rs1 == 5'd0 ? 32'd0 : registers[head_rs1]),
    .b(head_rs2 == 5'd0 ? 32'd0 : registers[head_rs2]), .result(late_result), .condition(head_jumps)
  );

  wire [31:0] head_next = retire_pc + (head_jumps ? branch_offset(head_instr) : 32'd4);
  assign wrong_path = rob_guess_q[head] && head_next != head_value;

  // A flush waits for the loads behind it, so that no response outlives its buffer entry.
  wire flushes = retire_trap || wrong_path;
  assign retire_valid = !rob_empty && (rob_done_q[head] || rob_late_q[head]) && (!flushes || drained);
  assign retire_trap  = rob_trap_q[head];
  assign retire_pc    = rob_pc[head];
  assign retire_rd    = retire_trap ? 5'd0 : rob_rd[head];
  assign retire_value = retire_trap      ? {head_cause[4], 27'd0, head_cause[3:0]}
                      : rob_late_q[head] ? late_result : head_value;
  assign take_trap    = retire_valid && retire_trap;
  assign flush        = retire_valid && flushes;
  assign flush_pc     = retire_trap ? mtvec_q : head_next;

  always_ff @(posedge clk) begin
    if (retire_valid) begin
      registers[retire_rd] <= retire_value;
      if (writer[retire_rd] == head) pending_q[retire_rd] <= 1'b0;
      rob_guess_q[head] <= 1'b0;
      rob_head_q <= rob_head_q + 4'd1;
    end
    if (execute) begin
      rob_pc[tail]     <= pc_q;
      rob_value[tail]  <= traps ? trap_value : result;
      rob_rd[tail]     <= writes_rd ? rd : 5'd0;
      rob_cause[tail]  <= cause;
      rob_instr[tail]  <= instr;
      rob_done_q[tail] <= traps || !(is_memory || late);
      rob_late_q[tail] <= late && !traps;
      if (guesses && !traps) rob_guess_q[tail] <= 1'b1;
      rob_trap_q[tail] <= traps;
      rob_tail_q       <= rob_tail_q + 4'd1;
      pc_q             <= next_pc;
      if (traps) halted_q <= 1'b1;
      if (writes_rd && rd != 5'd0) begin
        writer[rd]    <= tail;
        pending_q[rd] <= 1'b1;
      end
    end
    if (dmem_rvalid && answers_low) begin
      low_data_q   <= dmem_rdata;
      low_failed_q <= dmem_rerror;
    end else if (dmem_rvalid) begin
      rob_done_q[entry] <= 1'b1;
      rob_trap_q[entry] <= failed;
      if (failed) halted_q <= 1'b1;
      if (!failed) rob_value[entry] <= loaded;
      else if (answers_high && !low_failed) rob_value[entry] <= {entry_addr[31:2] + 30'd1, 2'd0};
    end
    if (rst || flush) begin
      rob_head_q  <= 4'd0;
      rob_tail_q  <= 4'd0;
      rob_guess_q <= 8'd0;
      pending_q   <= 32'd0;
      halted_q    <= 1'b0;
      pc_q        <= rst ? 32'd0 : flush_pc;
    end
  end

  always_ff @(posedge clk) begin
    uncounted_q <= 1'b0;
    if (take_trap) begin
      mepc_q   <= retire_pc;
      mcause_q <= retire_value;
      mtval_q  <= head_value;
      mpie_q   <= mie_q;
      mie_q    <= 1'b0;
    end else if (retire_valid && !uncounted_q) begin
      minstret_q <= minstret_q + 32'd1;
    end
    if (completes && is_mret) {mpie_q, mie_q} <= {1'b1, mpie_q};
    if (completes && is_csr && csr_writes) begin
      case (csr)
        12'h300: {mpie_q, mie_q} <= {csr_new[7], csr_new[3]};
        12'h304: meie_q     <= csr_new[11];
        12'h305: mtvec_q    <= {csr_new[31:2], 2'd0};
        12'h340: mscratch_q <= csr_new;
        12'h341: mepc_q     <= {csr_new[31:2], 2'd0};
        12'h342: mcause_q   <= csr_new;
        12'h343: mtval_q    <= csr_new;
        default: {uncounted_q, minstret_q} <= {1'b1, csr_new};
      endcase
    end
    if (rst) begin
      {mie_q, mpie_q, meie_q} <= 3'd0;
      {mtvec_q, mepc_q, mscratch_q, mcause_q, mtval_q, minstret_q} <= 192'd0;
    end
  end
endmodule

// The RV32I computations and branch conditions.
module rv32im_alu (
  input  logic [31:0] instr,
  input  logic [31:0] a,
  input  logic [31:0] b,
  output logic [31:0] result,
  output logic        condition
);
  wire [2:0]  funct3    = instr[14:12];
  wire        immediate = !instr[5];
  wire        alternate = instr[30];
  wire [31:0] operand   = immediate ? {{20{instr[31]}}, instr[31:20]} : b;
  wire [4:0]  amount    = operand[4:0];
  wire        less      = $signed(a) < $signed(operand);
  wire        below     = a < operand;
  wire [31:0] shifted   = $signed(a) >>> amount;

  assign condition = (funct3[2] ? (funct3[1] ? below : less) : a == b) ^ funct3[0];

  always @* begin
    case (funct3)
      3'd0:    result = alternate && !immediate ? a - operand : a + operand;
      3'd1:    result = a << amount;
      3'd2:    result = {31'd0, less};
      3'd3:    result = {31'd0, below};
      3'd4:    result = a ^ operand;
      3'd5:    result = alternate ? shifted : a >> amount;
      3'd6:    result = a | operand;
      default: result = a & operand;
    endcase
  end
endmodule

// A queue of eight fetches, steered by a target buffer of eight entries and one return address.
module rv32im_fetch (
  input  logic        clk,
  input  logic        rst,
  output logic        imem_valid,
  input  logic        imem_ready,
  output logic [31:0] imem_addr,
  input  logic        imem_rvalid,
  input  logic [31:0] imem_rdata,
  input  logic        imem_rerror,
  output logic        fetched,
  output logic [31:0] instr,
  output logic        fetch_failed,
  output logic [31:0] predicted_pc,
  input  logic        take,
  input  logic        redirect,
  input  logic [31:0] redirect_pc,
  input  logic        learn,  // the instruction at learn_pc went to redirect_pc, unpredicted
  input  logic [31:0] learn_pc,
  input  logic        learn_jumps,
  input  logic        learn_call,
  input  logic        learn_return
);
  logic [29:0] fetch_word_q, return_word_q;
  wire  [29:0] word = redirect ? redirect_pc[31:2] : fetch_word_q;

  // A target is only a guess, which the execute stage checks. So six bits of an address will do.
  logic [5:0]  btb_tag    [8];
  logic [29:0] btb_target [8];
  logic [7:0]  btb_valid_q, btb_call_q, btb_return_q;
  logic [2:0]  victim_q;
  wire  [7:0]  hits, known;

  for (genvar i = 0; i < 8; i++) begin : compare
    assign hits[i]  = btb_valid_q[i] && btb_tag[i] == word[5:0];
    assign known[i] = btb_valid_q[i] && btb_tag[i] == learn_pc[7:2];
  end

  function automatic logic [2:0] index_of(input logic [7:0] one_hot);
    index_of = {|(one_hot & 8'hf0), |(one_hot & 8'hcc), |(one_hot & 8'haa)};
  endfunction

  wire [2:0]  hit       = index_of(hits);
  wire [2:0]  slot      = |known ? index_of(known) : victim_q;
  wire [29:0] following = word + 30'd1;
  wire [29:0] guess = |(hits & btb_return_q) ? return_word_q : |hits ? btb_target[hit] : following;

  always_ff @(posedge clk) begin
    if (learn && learn_jumps) begin
      btb_valid_q[slot]  <= 1'b1;
      btb_tag[slot]      <= learn_pc[7:2];
      btb_target[slot]   <= redirect_pc[31:2];
      btb_call_q[slot]   <= learn_call;
      btb_return_q[slot] <= learn_return;
      if (known == 8'd0) victim_q <= victim_q + 3'd1;
    end else if (learn) begin
      btb_valid_q <= btb_valid_q & ~known;
    end
    if (rst) {btb_valid_q, victim_q} <= 11'd0;
  end

  // A redirect moves the head past all open fetches, whose responses then fill dead entries.
  logic [32:0] responses [8];
  logic [29:0] guesses   [8];
  logic [3:0]  head_q, filled_q, tail_q;

  wire [3:0] queued = tail_q - head_q;
  wire [3:0] open   = tail_q - filled_q;
  wire       start  = (!imem_valid || imem_ready) && !queued[3] && !open[3];

  assign fetched               = queued > open;
  assign {fetch_failed, instr} = responses[head_q[2:0]];
  assign predicted_pc          = {guesses[head_q[2:0]], 2'd0};

  always_ff @(posedge clk) begin
    if (imem_ready) imem_valid <= 1'b0;
    fetch_word_q <= start ? guess : word;
    if (start) begin
      imem_valid <= 1'b1;
      imem_addr  <= {word, 2'd0};
      guesses[tail_q[2:0]] <= guess;
      tail_q     <= tail_q + 4'd1;
      if (|(hits & btb_call_q)) return_word_q <= following;
    end
    if (imem_rvalid) begin
      responses[filled_q[2:0]] <= {imem_rerror, imem_rdata};
      filled_q <= filled_q + 4'd1;
    end
    if (redirect) head_q <= tail_q;
    else if (take) head_q <= head_q + 4'd1;
    if (rst) begin
      {imem_valid, imem_addr}       <= 33'd0;
      {fetch_word_q, return_word_q} <= 60'd0;
      {head_q, filled_q, tail_q}    <= 12'd0;
    end
  end
endmodule

// Restoring division, one bit a cycle. The operands hold still until the result is taken.
module rv32im_divider (
  input  logic        clk,
  input  logic        clear,
  input  logic        start,
  input  logic        is_signed,
  input  logic        wants_remainder,
  input  logic [31:0] a,
  input  logic [31:0] b,
  output logic        busy,
  output logic        done,
  output logic [31:0] result
);
  logic [31:0] quotient_q, remainder_q;
  logic [5:0]  steps_q;

  wire        a_negative = is_signed && a[31];
  wire        b_negative = is_signed && b[31];
  wire [31:0] divisor    = b_negative ? -b : b;
  wire [32:0] partial    = {remainder_q, quotient_q[31]};
  wire        fits       = partial >= {1'b0, divisor};
  wire        negate     = wants_remainder ? a_negative : a_negative != b_negative && b != 32'd0;
  wire [31:0] magnitude  = wants_remainder ? remainder_q : quotient_q;

  assign done   = busy && steps_q[5];
  assign result = negate ? -magnitude : magnitude;

  always_ff @(posedge clk) begin
    if (start) begin
      busy        <= 1'b1;
      steps_q     <= 6'd0;
      remainder_q <= 32'd0;
      quotient_q  <= a_negative ? -a : a;
    end else if (busy && !done) begin
      steps_q     <= steps_q + 6'd1;
      remainder_q <= fits ? partial[31:0] - divisor : partial[31:0];
      quotient_q  <= {quotient_q[30:0], fits};
    end
    if (clear) busy <= 1'b0;
  end
endmodule
